"""Surnames that many scholars share, folded. The lists are from general knowledge, and fit no data set.

A fixed list keeps each update local, which counting the store's own names would not.
"""

COMMONEST_SURNAMES = frozenset(
    """
    wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he lin gao luo zheng liang xie tang
    song han feng deng cao peng zeng xiao tian dong pan yuan cai jiang yu du ye cheng wei su lu ding ren yao
    shen zhong cui tan fan liao shi jin jia xia fu fang zou xiong bai meng qin qiu hou yin xue yan duan lei
    long tao gu mao hao gong shao wan qian dai kong chang wong chan lee kim park choi jung kang cho yoon
    jang lim shin oh seo kwon hwang ahn hong jeong chung nguyen tran singh kumar
    """.split()
)

COMMON_SURNAMES = frozenset(
    """
    mo xiang kang yi qiao lai wen pang lan yin shi hong an yan ni niu xing ge qi lv lyu ji zhan zhuang nie
    yue geng jiao zuo guan bao shang ning ke mei ling miao sheng hua pei qu bi shan ouyang zhai you chai
    hsu tsai hsieh kuo chiu tseng chou chiang chao hung chu ho lo ng lau leung cheung lam tsang yeung chow
    tong koh goh teo ong yoo moon bae baek nam ryu noh ha jeon ko son yun le pham hoang vu do
    sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi kato yoshida yamada sasaki
    yamaguchi saito matsumoto inoue kimura hayashi shimizu yamazaki mori abe ikeda hashimoto yamashita
    ishikawa nakajima maeda fujita ogawa goto okada hasegawa murakami kondo ishii sakamoto endo aoki fujii
    nishimura fukuda ota miura fujiwara okamoto matsuda nakagawa nakano harada ono takeuchi kaneko wada ueda
    sharma gupta patel shah das ghosh banerjee chatterjee mukherjee roy sen reddy rao jain agarwal agrawal
    aggarwal mishra yadav verma joshi mehta pandey srivastava sinha nair kaur prasad chakraborty
    bhattacharya saha dutta bose basu sarkar mitra biswas tiwari kulkarni desai iyer krishnan subramanian
    khan ali ahmed ahmad hussain hassan mohamed mohammed muhammad rahman islam ibrahim abdullah malik iqbal
    hossain alam hasan mohammadi hosseini ahmadi karimi rezaei yilmaz kaya demir sahin celik yildiz ozturk
    smith johnson williams brown jones miller davis wilson anderson taylor thomas moore martin jackson
    thompson white harris clark lewis robinson walker young allen king wright scott hill green adams nelson
    baker hall campbell mitchell carter roberts phillips evans turner parker edwards collins stewart morris
    murphy cook rogers morgan cooper peterson bailey reed kelly howard cox ward richardson watson brooks
    wood james bennett gray hughes price myers foster ross powell jenkins perry russell sullivan bell
    coleman butler henderson barnes fisher graham wallace hamilton reynolds griffin west cole hayes gibson
    ellis stevens murray ford marshall harrison mcdonald kennedy wells henry freeman webb tucker burns
    simpson gordon hunter shaw mason hunt black robertson palmer holmes rose fox mills warren grant davies
    clarke johnston davidson ryan walsh brien connor armstrong harvey lloyd knight reid richards chapman
    cohen levy levine friedman schwartz katz goldberg goldstein kaplan shapiro weiss klein hoffman
    muller mueller schmidt schneider fischer weber meyer wagner becker schulz hoffmann koch bauer richter
    wolf schroder neumann schwarz zimmermann braun kruger lange werner krause meier maier mayer kaiser
    fuchs keller huber frank berg simon hansen jensen nielsen andersen pedersen larsen olsen christensen
    andersson johansson karlsson nilsson eriksson larsson olsson persson svensson jansen janssen vries jong
    garcia rodriguez martinez hernandez lopez gonzalez perez sanchez ramirez torres flores rivera gomez diaz
    cruz morales reyes ortiz gutierrez ramos ruiz alvarez fernandez jimenez moreno romero castro munoz
    silva santos oliveira souza sousa rodrigues ferreira alves pereira lima gomes costa ribeiro martins
    carvalho almeida lopes soares fernandes vieira barbosa rocha dias goncalves
    rossi russo ferrari esposito bianchi romano colombo ricci bernard dubois robert richard petit durand
    ivanov ivanova smirnov kuznetsov popov petrov novak nowak kowalski nagy kovacs horvath
    """.split()
)
